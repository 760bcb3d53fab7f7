#include "readers/read.hpp"

#include <algorithm>

#include "readers/arff.hpp"
#include "readers/brackets.hpp"
#include "readers/columns.hpp"
#include "readers/conllu.hpp"
#include "readers/crfsuite.hpp"
#include "readers/edges.hpp"
#include "readers/format.hpp"
#include "readers/records.hpp"
#include "readers/svmlight.hpp"
#include "readers/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

Dataset read_examples(TextFile& file, Schema& schema, Purpose purpose) {
  if (schema.is_table()) {
    const std::size_t lines_before = file.line() - 1;
    const std::string text = file.rest();
    // A model of one kind of table reads the other too.
    const bool has_attributes = purpose == Purpose::training ? schema.format == "arff" : is_arff(text);
    return read_table(
        has_attributes ? arff_table(text, file.name(), schema) : csv_table(text, file.name(), schema, lines_before),
        schema, purpose);
  }
  if (schema.format == "conll") return read_conll(file, schema, purpose);
  if (schema.format == "conllu") return read_conllu(file);
  if (schema.format == "crfsuite") return read_crfsuite(file);
  if (schema.format == "fasta") return read_fasta(file, purpose);
  if (schema.format == "brackets") return read_brackets(file, purpose);
  if (schema.format == "records") return read_records(file);
  return read_svmlight(file, schema);
}

/// A later file may hold a few empty rows, but a row of a table also reads as one long label with no features.
void refuse_if_featureless(const Dataset& data, const Schema& schema, Purpose purpose) {
  if (purpose == Purpose::training) refuse("{}: there are no features: the lines hold only labels", data.where(0));
  const auto is_row = [](std::string_view label) { return label.find_first_of(",; ") != std::string_view::npos; };
  if (!schema.is_table() && std::ranges::any_of(data.labels, is_row))
    refuse("{}: no line has {}; the file must be {}, like the training data", data.where(0),
           schema.format == "svmlight" ? "an INDEX:VALUE feature" : "an attribute", schema.format);
}

}  // namespace

Dataset read_part(TextFile& file, Schema& schema, Purpose purpose, bool has_edges) {
  Dataset data = read_examples(file, schema, purpose);
  if (data.size() == 0) return data;
  if (data.rows.width() == 0 && data.fields == 0 && !has_edges) refuse_if_featureless(data, schema, purpose);
  if (!data.labelled && purpose != Purpose::predicting) refuse("{}: the examples have no labels", data.where(0));
  if (purpose == Purpose::training) data.require_sound_weights();
  data.unknown = schema.unknown;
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
