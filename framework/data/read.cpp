#include "data/read.hpp"

#include "data/svmlight.hpp"
#include "data/text_file.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

Dataset read(const DataFiles& files, Schema& schema) {
  TextFile file(files.examples, schema.encoding);
  if (schema.format == "auto") schema.format = "svmlight";
  Dataset data = read_svmlight(file);
  if (data.size() == 0) refuse("{}:1: the file holds no examples", file.name());
  data.content_hash = file.content_hash();
  return data;
}

}  // namespace

Dataset read_training(const DataFiles& files, Schema& schema) {
  Dataset data = read(files, schema);
  if (!data.labelled) refuse("{}: the examples have no labels to train on", data.where(0));
  return data;
}

Dataset read_like_training(const DataFiles& files, Schema schema) { return read(files, schema); }

}  // namespace ssvm
