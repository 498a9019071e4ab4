# The examples, the tests and the benchmark, against an installed package and with strict warnings.
cmake_minimum_required(VERSION 3.20)
project(sweptgrid_tests LANGUAGES C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The installed headers get the warnings too. A fused multiply-add would give other bits than Rust's.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Werror -ffp-contract=off
  $<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast>)

find_package(sweptgrid 0.1 REQUIRED)
find_package(Threads REQUIRED)
add_subdirectory(../examples examples)
link_libraries(sweptgrid::sweptgrid Threads::Threads m)

add_executable(errors_float errors.c)
add_executable(errors_double errors.c)
target_compile_definitions(errors_double PRIVATE WIDE)
add_executable(lambdas lambdas.cpp)
add_executable(tour tour.cpp)
target_compile_options(tour PRIVATE -fno-exceptions -fno-rtti)
add_executable(loops ../benches/loops.cpp)
