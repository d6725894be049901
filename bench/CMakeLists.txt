set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
rabbet_require(benchmark VERSION 1.7
  URL https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz)

file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(rabbet_bench ${bench_sources})
target_include_directories(rabbet_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rabbet_bench PRIVATE rabbet::rabbet benchmark::benchmark)

if(RABBET_CUDA)
  add_library(rabbet_bench_gpu OBJECT gpu/baselines.cu gpu/joins.cpp)
  rabbet_use_cuda(rabbet_bench_gpu)
  target_include_directories(rabbet_bench_gpu PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(rabbet_bench_gpu PRIVATE rabbet::rabbet)
  target_link_libraries(rabbet_bench PRIVATE rabbet_bench_gpu)
endif()

if(RABBET_TESTS)
  add_test(NAME bench_kernels
    COMMAND rabbet_bench --check --threads=2
            --benchmark_filter=/rows:10K/|join/tiny)
  add_test(NAME bench_flags
    COMMAND rabbet_bench --check --workload=not_in --left_rows=20K --right_rows=5K --build=left)
endif()

file(GLOB planner_sources CONFIGURE_DEPENDS planner/*.cpp)
add_executable(rabbet_planner_grid ${planner_sources})
target_include_directories(rabbet_planner_grid PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rabbet_planner_grid PRIVATE rabbet::rabbet)
if(RABBET_TESTS)
  add_test(NAME bench_planner_grid COMMAND rabbet_planner_grid --only=0 --repeats=1)
endif()
