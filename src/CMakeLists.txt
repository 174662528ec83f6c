twinpu_layer(base PRIVATE Threads::Threads)
target_link_libraries(twinpu_base_headers INTERFACE fmt::fmt)
target_link_libraries(twinpu_base PRIVATE spdlog::spdlog)

twinpu_layer(chip USES base)
twinpu_layer(isa USES chip)
# Kernels are compiled against these, so a program runs only with the twinpu that has the same ones.
file(GLOB abi_headers CONFIGURE_DEPENDS isa/instructions/*.h)
list(APPEND abi_headers
  isa/abi.h isa/element.h isa/instruction.h isa/kind.h isa/operand.h isa/probe.h isa/threads.h
  isa/type.h isa/watch.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${abi_headers})
foreach(header IN LISTS abi_headers)
  file(READ ${header} text)
  string(MD5 abi "${abi}${text}")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/layers/isa/twinpu/abi_stamp.h"
  CONTENT "#define TWINPU_ABI_STAMP \"${abi}\"\n")

twinpu_layer(report USES isa PRIVATE nlohmann_json::nlohmann_json)
twinpu_layer(machine USES report PRIVATE Boost::context)
twinpu_layer(check USES machine)
add_subdirectory(backend/cpu/simd)
twinpu_layer(backend USES machine PRIVATE twinpu_simd)
file(GLOB cpu_sources CONFIGURE_DEPENDS backend/cpu/*.cpp)
target_sources(twinpu_backend PRIVATE ${cpu_sources})
twinpu_layer(runtime USES check backend)

# One copy of the machine serves every dialect in a process.
add_library(twinpu_shared SHARED)
foreach(layer base chip isa report machine check backend runtime)
  target_sources(twinpu_shared PRIVATE $<TARGET_OBJECTS:twinpu_${layer}>)
endforeach()
target_link_libraries(twinpu_shared PUBLIC twinpu_runtime_headers PRIVATE twinpu_runtime)
target_link_options(twinpu_shared PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(twinpu_shared PROPERTIES OUTPUT_NAME twinpu
  BUILD_RPATH "$ORIGIN/../../lib")  # it is also found through a link in each SDK

# The headers that are compiled into users' kernels.
twinpu_stage(twinpu_chip_sdk chip include/twinpu/chip space.h)
twinpu_stage(twinpu_isa_sdk isa include/twinpu/isa
  abi.h convert.h element.h instruction.h kind.h lanes.h listing.h operand.h probe.h small_floats.h
  threads.h type.h watch.h instructions/*.h)

twinpu_layer(toolchain USES chip)
twinpu_layer(compiler USES toolchain isa PRIVATE ${CLANG_CPP_LIBRARY} LLVM)
target_include_directories(twinpu_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(twinpu_compiler PRIVATE TWINPU_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++")
