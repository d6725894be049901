set(INSTALL_GTEST OFF)
rabbet_require(GTest VERSION 1.12
  URL https://github.com/google/googletest/archive/refs/tags/v1.15.2.tar.gz)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS cpp/*.cpp)
add_library(rabbet_test_objects OBJECT ${test_sources})
target_include_directories(rabbet_test_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rabbet_test_objects PUBLIC rabbet::rabbet GTest::gmock GTest::gtest_main)
add_executable(rabbet_tests)
target_link_libraries(rabbet_tests PRIVATE rabbet_test_objects)

# Test bodies are slow to optimise and quick to run. The reference and the generators loop over
# millions of values, so they alone are optimised.
file(GLOB support_sources CONFIGURE_DEPENDS cpp/support/*.cpp)
target_compile_options(rabbet_test_objects PRIVATE -O0)
set_source_files_properties(${support_sources} PROPERTIES COMPILE_OPTIONS -O1)

# `./dev races` builds only these.
add_executable(rabbet_race_tests EXCLUDE_FROM_ALL cpp/spill/concurrency_test.cpp
  cpp/support/arrays.cpp cpp/support/streams.cpp cpp/support/value.cpp)
target_include_directories(rabbet_race_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rabbet_race_tests PRIVATE rabbet::rabbet GTest::gtest_main)

# A few shards let `ctest -j` use several cores without starting a process for each test.
# The count is odd because tests alternate between backends, of which one may be skipped.
set(shards 3)
foreach(shard RANGE 1 ${shards})
  math(EXPR index "${shard} - 1")
  add_test(NAME cpp_${shard}_of_${shards} COMMAND rabbet_tests --gtest_brief=1)
  set_tests_properties(cpp_${shard}_of_${shards} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()

# Thrust's serial system binds null references by design, which UBSan stops at.
if(NOT RABBET_SANITIZE)
  add_subdirectory(emulation)
endif()

# These need minutes and up to 6 GB: `ctest -C slow -R cpp_slow`.
add_test(NAME cpp_slow CONFIGURATIONS slow
  COMMAND rabbet_tests --gtest_also_run_disabled_tests --gtest_filter=*DISABLED_Slow*)

# Without optimisation nothing is inlined, and sanitizers add symbols of their own.
if(CMAKE_BUILD_TYPE MATCHES "^(Release|RelWithDebInfo|MinSizeRel)$"
   AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize|--coverage"
   AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  add_test(NAME simd_symbols
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:rabbet>"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/simd_symbols.cmake)
endif()
