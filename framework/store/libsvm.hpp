#pragma once

#include "store/model.hpp"

namespace ssvm {

/// The text of a model file of LIBSVM that predicts as this model does. Refuses a model that the format cannot hold.
std::string to_libsvm(const StoredModel& model, const Registry& registry);

}  // namespace ssvm
