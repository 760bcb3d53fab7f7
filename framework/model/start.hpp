#pragma once

#include "model/training.hpp"

namespace ssvm {

/// An earlier model as Control::start for this training. Labels are matched by name, features by id and support
/// vectors by value; what finds no match is left out. Refuses a model of another structure, or of another kind.
Weights start_from(const Model& earlier, const Training& training);

}  // namespace ssvm
