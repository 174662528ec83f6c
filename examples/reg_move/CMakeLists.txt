cmake_minimum_required(VERSION 4.4)

set(CMAKE_ASC_RUN_MODE npu CACHE STRING "npu, cpu or sim")
set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "The chip: dav-3510")
set(SCENARIO_NUM 1 CACHE STRING "1 to store a mask, 2 to select with one")

find_package(ASC REQUIRED)
project(reg_move LANGUAGES ASC CXX)

if(NOT SCENARIO_NUM MATCHES "^[12]$")
  message(FATAL_ERROR "Unknown SCENARIO_NUM '${SCENARIO_NUM}'; choose 1 or 2")
endif()
if(NOT CMAKE_ASC_ARCHITECTURES STREQUAL "dav-3510")
  message(FATAL_ERROR "'${CMAKE_ASC_ARCHITECTURES}' has no Reg API; this sample needs dav-3510")
endif()

add_executable(demo move_reg_scenario_${SCENARIO_NUM}.asc)
