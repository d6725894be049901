# Each instruction set's object must export its function table and nothing else. The linker keeps one
# copy of a weak symbol for the whole program, and could hand AVX-512 code to an older processor.
list(FILTER OBJECTS INCLUDE REGEX "cpu/simd/(avx2|avx512|neon)\\.cpp\\.o$")
if(NOT OBJECTS)
  message(FATAL_ERROR "the library has no object for any instruction set")
endif()

foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND "${NM}" --defined-only --extern-only --portability "${object}"
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  # Unwinding tables bring this pointer into the C++ runtime. It holds no code.
  string(REGEX REPLACE "DW\\.ref\\.__gxx_personality_v0 [^\n]*\n" "" symbols "${symbols}")
  if(NOT symbols MATCHES "^[^ \n]+ [DRS] [^\n]*\n$")
    message(SEND_ERROR "${object} must export one data symbol, but exports:\n${symbols}")
  endif()
endforeach()
