# The library is built once per instruction set, into the folders from which the dynamic loader
# picks the best that the host can run.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

function(twinpu_simd_library target folder)
  add_library(${target} SHARED ${sources})
  target_compile_options(${target} PRIVATE -O3 -fno-math-errno ${ARGN})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  target_link_libraries(${target} PRIVATE twinpu_isa ${SLEEF_LIBRARY})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME twinpu_simd
    UNITY_BUILD OFF  # these files spend their time on their own loops
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder}")
endfunction()

twinpu_simd_library(twinpu_simd .)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(twinpu_simd PRIVATE -O1)  # few hosts lack AVX2, and -O3 takes minutes
  include(CheckSourceRuns)
  check_source_runs(C "int main() { return !__builtin_cpu_supports(\"x86-64-v4\"); }" HOST_HAS_AVX512)
  option(TWINPU_AVX512 "Build the vector code for AVX-512 too" ${HOST_HAS_AVX512})
  set(levels v3)
  if(TWINPU_AVX512)
    list(APPEND levels v4)
  endif()
  foreach(level IN LISTS levels)
    twinpu_simd_library(twinpu_simd_${level} glibc-hwcaps/x86-64-${level}
      -march=x86-64-${level} -mprefer-vector-width=512)
    set_target_properties(twinpu_simd_${level} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endif()
