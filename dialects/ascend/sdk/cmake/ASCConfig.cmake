# find_package(ASC) makes ASC a language that project() can enable.

get_filename_component(ASC_HOME "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# For a project's C++ files, and for the libraries that it links by bare name.
include_directories(SYSTEM "${ASC_HOME}/include")
link_directories("${ASC_HOME}/lib64")

function(ascendc_compile_definitions target)
  list(REMOVE_ITEM ARGN PRIVATE)
  if(ARGN MATCHES "HAVE_WORKSPACE|HAVE_TILING")
    message(FATAL_ERROR "${CMAKE_MATCH_0} is not supported by twinpu")
  endif()
  target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()
