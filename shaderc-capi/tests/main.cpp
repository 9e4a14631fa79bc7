// The tests of the installed library. `tests/c` builds and runs them, in a folder that they may write to.

#include "check.h"

#include "boundary.h"
#include "compiling.h"
#include "includes.h"
#include "reflection.h"

int main() {
    for (auto test : tests) test();
    std::printf("%zu tests passed\n", tests.size());
}
