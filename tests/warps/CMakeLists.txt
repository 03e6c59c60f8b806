# A host build compiles these kernels once more for each width of a GPU's warps, and runs their
# teams on fibres. The objects take the place of the library's, which is linked for the rest.
if(NOT Kokkos_DEVICES MATCHES "^((SERIAL|OPENMP|THREADS|PTHREAD);?)+$" OR QAPX_SANITIZE)
  return()
endif()

# A test must launch no team kernel from a source that is missing here.
set(core ${PROJECT_SOURCE_DIR}/core)
file(GLOB kernels CONFIGURE_DEPENDS ${core}/portable/*.cpp ${core}/qap/kernels/*.cpp
     ${core}/sst/kernels/teams.cpp ${core}/graph/kernels/digest.cpp ${core}/graph/kernels/paths.cpp
     ${core}/traffic/kernels/planners.cpp ${core}/traffic/kernels/post.cpp)
file(GLOB tests CONFIGURE_DEPENDS *.cpp)

# This folder's tests, and those of core/kernels that are short enough on fibres.
set(suites Warps Teams Emulation Pull Router TeamScorer Digest BatchedSvd Batch Ga Tabu SparseTeams
           DnnTeams)
list(TRANSFORM suites APPEND ".*")
list(APPEND suites "*NoChoiceOfTeams*/tabu" "*DependsOnItsNumber*/memetic"
     "*DependsOnItsNumber*/tempering")
list(JOIN suites ":" filter)
# The tests of parallel/ in which two parts of one process exchange frontiers, labels and letters.
set(parts_filter Parts.Search*:Graphs.Components*/3:Queues.Neither*)

# The analysts' algorithms and the equilibria are emulated only at the width that has never met a
# real GPU.
foreach(name betweenness brandes louvain louvain_levels louvain_moves neighbourhoods rows strong
             subgraph)
  list(APPEND kernels_64 ${core}/graph/kernels/${name}.cpp)
endforeach()
file(GLOB equilibria CONFIGURE_DEPENDS ${core}/traffic/kernels/bush_*.cpp
     ${core}/traffic/kernels/travel_times.cpp)
list(APPEND kernels_64 ${equilibria})
set(parts_filter_64
    :Analytics.*/5:Communities.*:Equilibria.Balance*:Equilibria.Start*:Learning.Finds*-*Updates*)

foreach(width 32 64)
  set(name test_warps_${width})
  add_library(${name}_kernels OBJECT ${kernels} ${kernels_${width}})
  target_compile_definitions(${name}_kernels PUBLIC QAPX_EMULATED_WARP=${width})
  target_compile_options(${name}_kernels PUBLIC $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${name}_kernels PUBLIC qapx::core qapx::kokkos)
  # The linter would read each source once for each of its commands.
  set_target_properties(${name}_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_executable(${name} ${tests} $<TARGET_OBJECTS:test_core_kernels>)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${name}_kernels GTest::gmock)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  qapx_group_by_folder(${name}_kernels ${kernels} ${kernels_${width}})
  add_dependencies(${name} test_core_kernels)
  add_test(NAME ${name} COMMAND ${name} --gtest_filter=${filter})

  add_executable(${name}_parts emulation.cpp $<TARGET_OBJECTS:test_parallel>)
  target_include_directories(${name}_parts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_parts PRIVATE ${name}_kernels qapx::parallel GTest::gmock)
  add_dependencies(${name}_parts test_parallel)
  add_test(NAME ${name}_parts COMMAND ${name}_parts
                                      --gtest_filter=${parts_filter}${parts_filter_${width}})
endforeach()
