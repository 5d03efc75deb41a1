# Sets GPUWORK_D3 to the script that the page embeds, if it is found.
file(GLOB conda_d3_folders $ENV{CMAKE_PREFIX_PATH}/lib/python3*/site-packages/mpld3/js)
find_file(GPUWORK_D3 NAMES d3.min.js d3.v5.min.js PATHS /usr/share/nodejs/d3/dist ${conda_d3_folders}
  DOC "d3.min.js of d3 5 or later (the package node-d3)")
