add_subdirectory(machine)
add_subdirectory(capture)
add_subdirectory(bench)
