#pragma once

#include "host/registry.hpp"
#include "model/model.hpp"
#include "readers/schema.hpp"
#include "store/hdf5.hpp"

namespace ssvm {

/// A model, and how to read files for it.
struct StoredModel : Model {
  Schema schema;
  FeatureNames feature_names = {};  // of some whose ids are hashes
};

/// The schema, with what a features plugin tells of its files.
Schema schema_for(const Plugin& features, Schema schema);

void write_model(const h5::Group& group, const StoredModel& model);
StoredModel read_model(const h5::Group& group);

}  // namespace ssvm
