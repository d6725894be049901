# With -DRABBET_PYTHON=ON, the target `rabbet_python` leaves an importable package in the build
# folder. Its Python files are links to those here, so an edit needs no rebuild:
#
#   cmake -B build/mine -DRABBET_PYTHON=ON && cmake --build build/mine --target rabbet_python
#   PYTHONPATH=build/mine/python pytest

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package "${CMAKE_CURRENT_BINARY_DIR}/rabbet")
file(GLOB bindings CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(rabbet_python NB_SUPPRESS_WARNINGS ${bindings})
target_link_libraries(rabbet_python PRIVATE rabbet::rabbet)
set_target_properties(rabbet_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN")

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/rabbet" rabbet/*)
file(MAKE_DIRECTORY "${package}")
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/rabbet/${entry}" "${package}/${entry}" SYMBOLIC)
endforeach()

# The wheel is this component, which `cmake --install` leaves out.
install(TARGETS rabbet_python LIBRARY DESTINATION rabbet COMPONENT python EXCLUDE_FROM_ALL)
rabbet_install_tbb(rabbet COMPONENT python EXCLUDE_FROM_ALL)
