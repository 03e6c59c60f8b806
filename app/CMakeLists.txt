qapx_add_layer(app EXCLUDE "/app/(main\\.cpp$|python/[^/]+$)")
target_link_libraries(qapx_app PUBLIC qapx::parallel qapx::io Boost::program_options
                                      nlohmann_json::nlohmann_json)

# A library, so that qapx_add_program can link it too.
add_library(qapx_main STATIC main.cpp)
add_library(qapx::main ALIAS qapx_main)
target_link_libraries(qapx_main PUBLIC qapx::app)
qapx_enable_warnings(qapx_main)

add_executable(qapx $<TARGET_OBJECTS:qapx_main>)
target_link_libraries(qapx PRIVATE qapx::app)
set_target_properties(qapx_main PROPERTIES EXPORT_NAME main)
# Libraries from environment modules are then found without those modules.
set_target_properties(qapx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                      INSTALL_RPATH_USE_LINK_PATH ON)
