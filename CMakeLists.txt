cmake_minimum_required(VERSION 3.25)
project(rabbet VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Planned SIMD and CUDA join kernels")

option(RABBET_TESTS "Build the tests" OFF)
option(RABBET_BENCHMARKS "Build the benchmarks" OFF)
option(RABBET_EXAMPLES "Build the examples" OFF)
option(RABBET_PYTHON "Build the Python extension" OFF)
option(RABBET_SANITIZE "Build with AddressSanitizer, UBSan and assertions" OFF)
option(RABBET_INSTALL "Install the library for find_package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)

if(RABBET_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined -fno-sanitize-recover=all")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O0;-g1;-UNDEBUG;-D_GLIBCXX_ASSERTIONS>")
  # Optimising instrumented code triples its build time, which only the row loops repay.
  file(GLOB row_loops core/box_tree.cpp cpu/*.cpp cpu/keys/*.cpp cpu/simd/*.cpp cpu/tables/*.cpp)
  set_source_files_properties(${row_loops} PROPERTIES COMPILE_OPTIONS -O1)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp planner/*.cpp cpu/*.cpp exec/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu/simd/(avx2|avx512|neon)\\.cpp$")
add_library(rabbet STATIC ${sources})
add_library(rabbet::rabbet ALIAS rabbet)
set_target_properties(rabbet PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(rabbet PUBLIC cxx_std_20)
target_include_directories(rabbet
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rabbet PRIVATE
  $<BUILD_INTERFACE:TBB::tbb> $<INSTALL_INTERFACE:rabbet::tbb> $<BUILD_INTERFACE:xsimd>)
set_source_files_properties(exec/system.cpp PROPERTIES
  COMPILE_DEFINITIONS RABBET_VERSION="${PROJECT_VERSION}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(rabbet PRIVATE cpu/simd/avx2.cpp cpu/simd/avx512.cpp)
  set_property(SOURCE cpu/simd/avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -march=x86-64-v3 -mprfchw)
  set_property(SOURCE cpu/simd/avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -march=x86-64-v4 -mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_sources(rabbet PRIVATE cpu/simd/neon.cpp)
  # With fused multiplies, plans' costs and seeded workloads would round differently than on x86.
  target_compile_options(rabbet PRIVATE -ffp-contract=off -Wno-psabi)
endif()

include(cmake/Cuda.cmake)

if(RABBET_INSTALL)
  include(cmake/Install.cmake)
endif()
if(RABBET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RABBET_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(RABBET_EXAMPLES)
  add_subdirectory(examples)
endif()
if(RABBET_PYTHON)
  add_subdirectory(python)
endif()
