// The checks of these tests. Unlike `assert`, they are there in every build type.

#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sweptgrid.h>

static inline void expect_at(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\nthe last message is: %s\n", file, line, text, swg_error_message());
        exit(EXIT_FAILURE);
    }
}

static inline bool says(const char *words) { return strstr(swg_error_message(), words) != NULL; }

#define EXPECT(condition) expect_at((condition), #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == SWG_OK)
// It fails with this status, and a message that has these words.
#define FAILS(status, words, call) EXPECT((call) == (status) && says(words))

#endif
