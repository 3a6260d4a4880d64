# Compiles a shader, and again when it or a file that it includes changes.
cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

find_program(ABREAST abreast REQUIRED)

set(source "${CMAKE_CURRENT_SOURCE_DIR}/sky.hlsl")
set(output "${CMAKE_CURRENT_BINARY_DIR}/sky.spv")
add_custom_command(
  OUTPUT "${output}"
  COMMAND "${ABREAST}" dxc -spirv -T ps_6_0 "${source}" -Fo "${output}" -MD -MF "${output}.d"
  DEPENDS "${source}"
  DEPFILE "${output}.d"
  VERBATIM)
add_custom_target(shaders ALL DEPENDS "${output}")
