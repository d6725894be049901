# A project of its own that uses rabbet: an installed copy, or with -DRABBET_SOURCE=<checkout> the
# sources.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(RABBET_SOURCE)
  add_subdirectory("${RABBET_SOURCE}" rabbet)
else()
  find_package(rabbet REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE rabbet::rabbet)
