# The installed folder.
install(TARGETS gpuwork_cli)
