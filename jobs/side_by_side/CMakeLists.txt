add_executable(side-by-side side_by_side.cpp)
target_link_libraries(side-by-side PRIVATE qapx::parallel nlohmann_json::nlohmann_json)
qapx_enable_warnings(side-by-side)
