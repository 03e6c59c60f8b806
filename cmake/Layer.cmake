# Turns on the warnings that the product's sources must pass.
function(qapx_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${QAPX_WERROR}>:-Werror>)
endfunction()

# Under CMAKE_UNITY_BUILD, the sources of a target's folder are compiled as one file, so the names
# that they keep to themselves must differ. Those with flags of their own stay apart.
function(qapx_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# qapx_add_layer(NAME [EXCLUDE REGEX]) builds the sources under the current folder as qapx_NAME.
#
# Its headers are included as "qapx/NAME/...", through a folder that shows this layer alone. An
# include from a layer that the target does not link therefore fails to compile. The headers in
# compat/forward/ stand at the paths of those that have moved since a release.
function(qapx_add_layer name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${ARG_EXCLUDE}")
  endif()
  set(include_dir ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${include_dir}/qapx)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_dir}/qapx/${name} SYMBOLIC)

  add_library(qapx_${name} STATIC ${sources})
  add_library(qapx::${name} ALIAS qapx_${name})
  target_include_directories(qapx_${name} PUBLIC $<BUILD_INTERFACE:${include_dir}>)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/compat/forward)
    set(forward_dir ${CMAKE_CURRENT_BINARY_DIR}/forward)
    file(MAKE_DIRECTORY ${forward_dir}/qapx)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/compat/forward ${forward_dir}/qapx/${name} SYMBOLIC)
    target_include_directories(qapx_${name} INTERFACE $<BUILD_INTERFACE:${forward_dir}>)
  endif()
  set_target_properties(qapx_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(qapx_${name} PUBLIC cxx_std_20)
  qapx_enable_warnings(qapx_${name})
  qapx_group_by_folder(qapx_${name} ${sources})
  if(name STREQUAL QAPX_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    # These checks at every use of a pointer would nearly double the build. The address sanitizer
    # finds most of their faults; the kernels keep that of alignment, and .ci/fuzz keeps all.
    target_compile_options(qapx_${name} PUBLIC ${sanitizers} -Og -w -D_GLIBCXX_ASSERTIONS
                           -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
    target_link_options(qapx_${name} PUBLIC ${sanitizers})
  endif()
endfunction()
