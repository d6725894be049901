# The CUDA backend. Its runtime is linked statically and loads the driver only when asked, so one
# binary runs with or without a GPU.

find_program(RABBET_NVCC nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin)
if(RABBET_NVCC OR CMAKE_CUDA_COMPILER)
  set(nvcc_found ON)
else()
  set(nvcc_found OFF)
endif()
option(RABBET_CUDA "Build the CUDA backend" ${nvcc_found})
set(RABBET_CUDA_ARCHITECTURES 75 CACHE STRING
  "As CMAKE_CUDA_ARCHITECTURES. The driver compiles the default's PTX for any later GPU")
# Off until `./dev gpu` has passed on a GPU, and its `gpu/host_data` times bear the planner out.
option(RABBET_AUTO_CUDA "Let backend=auto send host data to the GPU where it wins" OFF)

file(GLOB_RECURSE RABBET_GPU_SOURCES CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
list(FILTER RABBET_GPU_SOURCES EXCLUDE REGEX "/gpu/(absent\\.cpp|cuda/[^/]*)$")

if(NOT RABBET_CUDA)
  target_sources(rabbet PRIVATE gpu/absent.cpp)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND RABBET_NVCC)
  set(CMAKE_CUDA_COMPILER "${RABBET_NVCC}")
endif()
set(CMAKE_CUDA_ARCHITECTURES ${RABBET_CUDA_ARCHITECTURES})
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

# CMake before 3.25.2 does not know the flag for C++20.
function(rabbet_use_cuda target)
  set_target_properties(${target} PROPERTIES
    CUDA_STANDARD 20 CUDA_EXTENSIONS OFF CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY None
    CUDA_ARCHITECTURES "${RABBET_CUDA_ARCHITECTURES}")
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=cross-execution-space-call>")
endfunction()

# nvcc spends several seconds on the headers of every file, so it takes each folder as one.
# A generated file of includes would have another path in each build folder, and so miss ccache.
set(sources ${RABBET_GPU_SOURCES})
list(FILTER sources EXCLUDE REGEX "\\.cu$")
foreach(folder . aggregate columns keys tables)
  file(GLOB parts CONFIGURE_DEPENDS gpu/${folder}/*.cu)
  list(POP_BACK parts last)
  list(TRANSFORM parts PREPEND "-include;")
  set_source_files_properties(${last} PROPERTIES COMPILE_OPTIONS "${parts}")
  list(APPEND sources ${last})
endforeach()

# The objects are built apart, so that no consumer of the library needs the CUDA language.
add_library(rabbet_cuda OBJECT ${sources} gpu/cuda/runtime.cu)
rabbet_use_cuda(rabbet_cuda)
set_target_properties(rabbet_cuda PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_STANDARD 20 CXX_VISIBILITY_PRESET hidden)
target_include_directories(rabbet_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(gpu/cuda/runtime.cu PROPERTIES
  COMPILE_DEFINITIONS RABBET_AUTO_CUDA=$<BOOL:${RABBET_AUTO_CUDA}>)
target_sources(rabbet PRIVATE $<TARGET_OBJECTS:rabbet_cuda>)
set_target_properties(rabbet PROPERTIES LINKER_LANGUAGE CXX)

get_target_property(RABBET_CUDART CUDA::cudart_static IMPORTED_LOCATION)
target_link_libraries(rabbet PRIVATE
  $<BUILD_INTERFACE:${RABBET_CUDART}> $<INSTALL_INTERFACE:rabbet::cudart> ${CMAKE_DL_LIBS} rt pthread)
