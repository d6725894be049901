add_executable(rabbet_demo demo.cpp)
target_link_libraries(rabbet_demo PRIVATE rabbet::rabbet)

add_executable(rabbet_engine engine.cpp)
target_link_libraries(rabbet_engine PRIVATE rabbet::rabbet)

if(RABBET_TESTS)
  add_test(NAME example_engine COMMAND rabbet_engine)

  set(page ${PROJECT_SOURCE_DIR}/docs/cpp.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REGEX MATCH "```cpp\n([^`]*)```" block "${text}")
  file(CONFIGURE OUTPUT manual.cpp CONTENT "#undef NDEBUG\n@CMAKE_MATCH_1@" @ONLY)
  add_executable(rabbet_manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
  target_link_libraries(rabbet_manual PRIVATE rabbet::rabbet)
  add_test(NAME example_manual COMMAND rabbet_manual)
endif()
