# The tests again, with the CUDA backend's own sources compiled for the host. That needs Thrust's
# headers and no more of the toolkit, so it also works with RABBET_CUDA off.
if(RABBET_NVCC)
  file(REAL_PATH "${RABBET_NVCC}" nvcc)
  cmake_path(GET nvcc PARENT_PATH nvcc_dir)
  find_path(RABBET_THRUST_DIR thrust/version.h HINTS "${nvcc_dir}/../include" PATH_SUFFIXES cccl)
endif()
if(NOT RABBET_THRUST_DIR)
  message(STATUS "Thrust was not found, so the CUDA backend is not tested on the host")
  return()
endif()

add_library(rabbet_emulation OBJECT ${RABBET_GPU_SOURCES} runtime.cpp)
set_source_files_properties(${RABBET_GPU_SOURCES} PROPERTIES LANGUAGE CXX)
set_target_properties(rabbet_emulation PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
target_include_directories(rabbet_emulation PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(rabbet_emulation SYSTEM PRIVATE ${RABBET_THRUST_DIR})
target_compile_definitions(rabbet_emulation PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(rabbet_emulation PRIVATE -O1 -UNDEBUG)

# These objects come before the library, so the linker takes none of its own gpu/.
add_executable(rabbet_emulated_tests machine_test.cpp)
target_include_directories(rabbet_emulated_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(rabbet_emulated_tests PRIVATE -O0)
target_link_libraries(rabbet_emulated_tests PRIVATE rabbet_emulation rabbet_test_objects)

# One thread stands in for thousands, so the largest inputs wait for `ctest -C slow`, and each
# of their joins takes one plan at random.
set(large "*Large*/cuda:*FoolASample/cuda:*VeryMany*/cuda:*Quadratic*/cuda:*ABatch/cuda")
add_test(NAME cpp_emulated_cuda
  COMMAND rabbet_emulated_tests --gtest_brief=1 --gtest_filter=*/cuda:Device*:-${large})
add_test(NAME cpp_emulated_cuda_slow CONFIGURATIONS slow
  COMMAND rabbet_emulated_tests --gtest_filter=${large})
set_tests_properties(cpp_emulated_cuda PROPERTIES ENVIRONMENT RABBET_TEST_NEEDS_CUDA=1)
set_tests_properties(cpp_emulated_cuda_slow PROPERTIES ENVIRONMENT RABBET_TEST_ONE_PLAN=1)
