# rabbet_require(<package> VERSION <least> CONDA <specs...> URL <archive>) obtains a dependency: an
# installed copy first, else conda-forge's where a conda client is on PATH, else the upstream source.
include(FetchContent)

set(RABBET_DEPENDENCY_DIR "${PROJECT_BINARY_DIR}/_conda" CACHE PATH
  "Where dependencies from conda-forge go; build folders may share one")

macro(rabbet_require package)
  cmake_parse_arguments(wanted "" "VERSION;URL" "CONDA" ${ARGN})
  set(conda_prefix "${RABBET_DEPENDENCY_DIR}/${package}")
  find_package(${package} ${wanted_VERSION} CONFIG QUIET PATHS "${conda_prefix}")
  find_program(RABBET_CONDA NAMES micromamba mamba conda)
  if(NOT ${package}_FOUND AND RABBET_CONDA AND wanted_CONDA)
    message(STATUS "Installing ${package} from conda-forge")
    execute_process(
      COMMAND "${RABBET_CONDA}" create --quiet --yes --no-deps --prefix "${conda_prefix}"
              --override-channels --channel conda-forge ${wanted_CONDA}
      OUTPUT_QUIET)
    find_package(${package} ${wanted_VERSION} CONFIG QUIET PATHS "${conda_prefix}")
  endif()
  if(NOT ${package}_FOUND)
    FetchContent_Declare(${package} URL "${wanted_URL}")
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

rabbet_require(xsimd VERSION 14.2 CONDA "xsimd=14"
  URL https://github.com/xtensor-stack/xsimd/archive/refs/tags/14.2.0.tar.gz)

# Other conda-forge builds of oneTBB need a newer libstdc++ than GCC 12's.
set(TBB_TEST OFF)
set(TBB_STRICT OFF)
rabbet_require(TBB VERSION 2021.5 CONDA "tbb=2022.1" "tbb-devel=2022.1"
  URL https://github.com/uxlfoundation/oneTBB/archive/refs/tags/v2022.1.0.tar.gz)

# Installs a copy of oneTBB's shared library. Further arguments go to install().
function(rabbet_install_tbb destination)
  install(FILES "$<TARGET_FILE:TBB::tbb>" RENAME "$<TARGET_SONAME_FILE_NAME:TBB::tbb>"
    DESTINATION "${destination}" ${ARGN})
endfunction()
