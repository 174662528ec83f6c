# Linked statically, since loading all of LLVM would take longer than a cached run.
find_library(LLVM_SUPPORT_LIBRARY libLLVMSupport.a REQUIRED HINTS "${LLVM_LIBRARY_DIR}")
find_library(LLVM_DEMANGLE_LIBRARY libLLVMDemangle.a REQUIRED HINTS "${LLVM_LIBRARY_DIR}")

twinpu_headers(cli . twinpu_toolchain_headers)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(twinpu ${sources})
target_include_directories(twinpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(twinpu PRIVATE twinpu_cli_headers twinpu_toolchain twinpu_report CLI11::CLI11
  pugixml::pugixml ${LLVM_SUPPORT_LIBRARY} ${LLVM_DEMANGLE_LIBRARY})

foreach(dialect BANG ASCEND)
  if(TWINPU_${dialect})
    string(TOLOWER ${dialect} name)
    target_link_libraries(twinpu PRIVATE twinpu_${name}_toolchain)
    target_compile_definitions(twinpu PRIVATE TWINPU_WITH_${dialect})
  endif()
endforeach()
