#include "support/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace ssvm {

double memory_limit() {
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(physical, static_cast<double>(address_space.rlim_cur));
}

}  // namespace ssvm
