#include "reports/io/load.hpp"
