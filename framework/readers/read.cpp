#include "readers/read.hpp"

#include <algorithm>
#include <filesystem>
#include <ssvm/labels.hpp>

#include "readers/arff.hpp"
#include "readers/columns.hpp"
#include "readers/conllu.hpp"
#include "readers/crfsuite.hpp"
#include "readers/edges.hpp"
#include "readers/svmlight.hpp"
#include "readers/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

bool is_svmlight_word(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon != std::string_view::npos && colon > 0 &&
         (word.starts_with("qid:") ||
          (word.find_first_not_of("0123456789") == colon && to_number(word.substr(colon + 1))));
}

std::string guess_format(TextFile& file) {
  std::filesystem::path name = lower_case(file.name());
  if (has_word(".gz .bz2 .xz", name.extension().string())) name = name.stem();
  const std::string extension = name.extension();
  if (has_word(".csv .tsv .conll .conllu", extension)) return extension == ".tsv" ? "csv" : extension.substr(1);

  std::size_t lines = 0;
  std::size_t sparse = 0;     // lines with INDEX:VALUE near their start
  std::size_t separated = 0;  // lines with a comma, a semicolon or a tab
  std::size_t numeric = 0;    // lines with a number, which few tokens are
  std::size_t plain = 0;      // lines of several words and no colon
  for (std::string_view rest = file.preview(); !rest.empty() && lines < 50;) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || line.starts_with('#')) continue;
    if (lines++ == 0 && line.starts_with('1') && std::ranges::count(line, '\t') == 9 &&
        line.find("\t_") != std::string_view::npos)
      return "conllu";
    const std::vector<std::string> head = words(line.substr(0, 200));
    sparse += is_svmlight_word(head[0]) || (head.size() > 1 && is_svmlight_word(head[1])) ? 1 : 0;
    separated += line.find_first_of(",;\t") != std::string_view::npos ? 1 : 0;
    numeric += std::ranges::any_of(head, [](const std::string& word) { return to_number(word).has_value(); }) ? 1 : 0;
    plain += head.size() > 1 && line.find(':') == std::string_view::npos &&
                     line.find_first_of(",;") == std::string_view::npos
                 ? 1
                 : 0;
  }
  if (2 * sparse >= lines) return "svmlight";
  if (2 * plain > lines && 2 * numeric < lines && file.preview().find("\n\n") != std::string_view::npos) return "conll";
  return 2 * separated > lines ? "csv" : "svmlight";
}

Dataset read_examples(TextFile& file, Schema& schema, Purpose purpose) {
  if (schema.is_table()) {
    const std::string text = file.rest();
    // A model of one kind of table reads the other too.
    const bool has_attributes = purpose == Purpose::training ? schema.format == "arff" : is_arff(text);
    return read_table((has_attributes ? arff_table : csv_table)(text, file.name(), schema), schema, purpose);
  }
  if (schema.format == "conll") return read_conll(file, schema, purpose);
  if (schema.format == "conllu") return read_conllu(file);
  if (schema.format == "crfsuite") return read_crfsuite(file);
  return read_svmlight(file, schema);
}

}  // namespace

Dataset read_data(const DataFiles& files, Schema& schema, Purpose purpose) {
  TextFile file(files.examples, schema.encoding);
  const std::string guessed = guess_format(file);
  if (schema.format == "auto") schema.format = schema.feature_template.empty() ? guessed : "conll";
  Dataset data = read_examples(file, schema, purpose);
  if (data.size() == 0) refuse("{}:1: the file is empty: it holds no examples", file.name());
  // A row of a table reads as one long label.
  if (schema.format == "svmlight" && guessed != "svmlight" && data.rows.ids().empty())
    refuse("{}: no line has an INDEX:VALUE feature; the file must be svmlight, like the training data", data.where(0));
  if (!data.labelled && purpose != Purpose::predicting) refuse("{}: the examples have no labels", data.where(0));
  if (purpose == Purpose::training) data.require_sound_weights();
  data.content_hash = file.content_hash();
  if (!files.edges.empty()) {
    TextFile edges(files.edges, schema.encoding);
    read_edges(edges, data);
  }
  return data;
}

}  // namespace ssvm
