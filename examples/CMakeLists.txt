add_executable(rabbet_demo demo.cpp)
target_link_libraries(rabbet_demo PRIVATE rabbet::rabbet)

add_executable(rabbet_engine engine.cpp)
target_link_libraries(rabbet_engine PRIVATE rabbet::rabbet)

if(RABBET_TESTS)
  add_test(NAME example_engine COMMAND rabbet_engine)
endif()
