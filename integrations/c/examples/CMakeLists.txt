cmake_minimum_required(VERSION 3.20)
project(sweptgrid_examples LANGUAGES C CXX)

find_package(sweptgrid REQUIRED)
find_package(Threads REQUIRED)

add_executable(solver solver.c)
target_compile_features(solver PRIVATE c_std_99)
target_link_libraries(solver PRIVATE sweptgrid::sweptgrid)

add_executable(boids boids.cpp)
target_compile_features(boids PRIVATE cxx_std_17)
target_link_libraries(boids PRIVATE sweptgrid::sweptgrid Threads::Threads)
