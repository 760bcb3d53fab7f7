// What users call the features that readers number.
#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

inline bool has_hashed_features(const Schema& schema) {
  return schema.format == "conll" || schema.format == "crfsuite";
}

/// Of the wanted columns of the training data, where their ids are hashes.
FeatureNames feature_names(const Dataset& data, const Schema& schema, std::vector<bool> is_wanted);

/// Of all the features of a table.
FeatureNames feature_names(const Schema& schema);

}  // namespace ssvm
