#pragma once

#include "data/profile.hpp"
#include "store/hdf5.hpp"

namespace ssvm {

void write_profile(const h5::Group& group, const Profile& profile);
Profile read_profile(const h5::Group& group);

}  // namespace ssvm
