# Tests a kernel that is written against slicecheck.h.
#
#   cmake -S THIS_FOLDER -B build -DKERNEL=$PWD/kernel.c && cmake --build build && ctest --test-dir build
#
# In your own project, set KERNEL to the full paths of your sources, or KERNEL_LIBRARIES to your targets,
# and add_subdirectory this folder.
cmake_minimum_required(VERSION 3.20)
project(slicecheck_tests C CXX)

option(SLICECHECK_ALLOW_SKIPS "Let the kernel skip cases of the export's profile" OFF)
if(NOT KERNEL AND NOT KERNEL_LIBRARIES)
  message(FATAL_ERROR "Name your kernel: -DKERNEL=/path/to/kernel.c, or -DKERNEL_LIBRARIES=/path/to/libkernel.so")
endif()
if(NOT TARGET GTest::gtest_main)
  find_package(GTest REQUIRED)
endif()

add_executable(slicecheck_test slicecheck_test.cc slicecheck_gtest.cc ${KERNEL})
target_compile_features(slicecheck_test PRIVATE cxx_std_14)
target_compile_definitions(slicecheck_test PRIVATE $<$<BOOL:${SLICECHECK_ALLOW_SKIPS}>:SLICECHECK_ALLOW_SKIPS>)
target_include_directories(slicecheck_test PRIVATE .)
target_link_libraries(slicecheck_test PRIVATE GTest::gtest_main ${KERNEL_LIBRARIES})

enable_testing()
include(GoogleTest)
# Each case has its own process, so a crash or a hang costs one test.
gtest_discover_tests(slicecheck_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 30)
# Together they expose a kernel that keeps state, and one that skips everything.
add_test(NAME AllCasesInOneProcess COMMAND slicecheck_test --gtest_brief=1)
set_tests_properties(AllCasesInOneProcess PROPERTIES ENVIRONMENT SLICECHECK_NEED_PASS=1 TIMEOUT 300)
