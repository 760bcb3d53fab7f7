#include "readers/read.hpp"

#include <algorithm>

#include "readers/edges.hpp"
#include "readers/guess.hpp"
#include "readers/label_names.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// A later file may hold a few empty rows, but a row of a table also reads as one long label with no features.
void refuse_if_featureless(const Dataset& data, const Schema& schema, Purpose purpose) {
  if (purpose == Purpose::training) refuse("{}: there are no features: the lines hold only labels", data.where(0));
  // A set of labels has commas too, but no fractions.
  const char* const marks = schema.has_label_sets == true ? ".;" : ",; ";
  const auto is_row = [&](std::string_view label) { return label.find_first_of(marks) != std::string_view::npos; };
  if (!schema.is_table() && std::ranges::any_of(data.labels, is_row))
    refuse("{}: no line has {}; the file must be {}, like the training data", data.where(0),
           schema.format == "svmlight" ? "an INDEX:VALUE feature" : "an attribute", schema.format);
}

}  // namespace

const Format& format_of_later_file(std::string_view text, const std::string& source, const Schema& schema) {
  const Format& own = format_named(schema.format);
  const Format* const shown = format_by_signature(text);
  if (shown == nullptr) return schema.is_table() ? format_named("csv") : own;
  if (shown == &own || (shown->is_table && schema.is_table())) return *shown;
  if (own.recognise == nullptr && !own.is_table) return own;  // its lines may hold anything
  refuse("{}:1: this is {}, and the model was trained on {}", source, shown->name, own.name);
}

Dataset read_part(TextFile& file, Schema& schema, Purpose purpose, bool has_edges) {
  const Format& format = purpose == Purpose::training ? format_named(schema.format)
                                                      : format_of_later_file(file.preview(), file.name(), schema);
  Dataset data = format.read(file, schema, purpose);
  if (data.size() == 0) return data;
  if (data.rows.width() == 0 && data.fields == 0 && !has_edges) refuse_if_featureless(data, schema, purpose);
  if (!data.labelled && purpose != Purpose::predicting) refuse("{}: the examples have no labels", data.where(0));
  if (purpose == Purpose::training) data.require_sound_weights();
  apply_label_rules(data, schema);

  data.content_hash = file.content_hash();
  return data;
}

void refuse_empty(const std::string& name) { refuse("{}:1: the file is empty: it holds no examples", name); }

Dataset read_data(const DataFiles& files, Schema& schema, Purpose purpose) {
  TextFile file(files.examples, schema.encoding);
  if (schema.format == "auto") schema.format = guess_format(file, schema);
  Dataset data = read_part(file, schema, purpose, !files.edges.empty());
  if (data.size() == 0) refuse_empty(file.name());
  if (!files.edges.empty()) {
    TextFile edges(files.edges, schema.encoding);
    read_edges(edges, data);
  }
  return data;
}

}  // namespace ssvm
