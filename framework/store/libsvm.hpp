#pragma once

#include "store/model.hpp"
#include "support/files.hpp"

namespace ssvm {

/// The text of a model file of LIBSVM that predicts as this model does. Refuses a model that the format cannot hold.
std::string to_libsvm(const StoredModel& model, const Registry& registry);

/// The files that hold such a text, as opposed to the models that LIBSVM writes itself.
FileKind libsvm_export();

}  // namespace ssvm
