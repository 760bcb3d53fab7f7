#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ssvm {

class WordVectors;

enum class Purpose : std::uint8_t {
  training,    // settles the schema
  measuring,   // CSV rows with no label are left out, as in training
  predicting,  // every row is kept
};

struct TableColumn {
  enum class Kind : std::uint8_t {
    number,
    date,
    category,
    words,    // tf-idf of words and word pairs
    letters,  // counts of runs of letters
    text      // for a kernel of strings, and then the only column
  };

  bool is_counted() const { return kind == Kind::words || kind == Kind::letters; }

  std::string name;  // its number, from 1, in a file with no header
  Kind kind = Kind::number;
  std::vector<std::string> categories = {};  // sorted: one feature each
};

/// How files become examples. Reading the training file settles it; a model keeps it for later files.
struct Schema {
  bool is_table() const { return !columns.empty(); }
  bool holds_text() const { return is_table() && columns[0].kind == TableColumn::Kind::text; }
  bool keeps(const std::string& column) const { return std::ranges::count(kept, column) > 0; }
  /// Whether the column is a key of a JSON object of numbers, and so 0 where it is absent.
  bool is_in_sparse_object(const std::string& column) const {
    return std::ranges::any_of(sparse_objects,
                               [&](const std::string& object) { return column.starts_with(object + '.'); });
  }

  /// The format version whose rules of reading hold. A stored model keeps its own, and so predicts as it always did.
  int rules = 4;
  std::string format = "auto";
  std::string encoding = "utf-8";
  std::size_t fields = 0;  // on a line of the training file, its label included
  // What the features plugin tells, whatever the file shows.
  std::optional<bool> has_label_sets = {};
  bool has_single_lines = false;
  bool tags_tokens = false;

  std::string label = {};                     // its column, by name or by number from 1; empty for the last
  std::string unknown = {};                   // as in Dataset
  std::vector<std::string> label_names = {};  // for the labels 0, 1, 2...

  // svmlight.
  std::string first_index = "auto";  // or 0 or 1: the index that is a matrix's first column
  std::size_t matrix_width = 0;      // if the model was trained on a matrix, whose columns have the ids from 1

  // CoNLL-U.
  bool has_relations = false;  // a word's label is HEAD:DEPREL, and not HEAD alone

  // FASTA.
  bool has_literal_alphabet = false;  // else case does not count, and . is a gap too

  // Tokens.
  std::vector<std::string> token_fields = {};  // the names of the columns, where those are lists in JSON
  std::string feature_template = {};
  std::string template_source = "the template";
  std::vector<std::string> numeric = {};  // columns of whole numbers that are quantities
  std::shared_ptr<const WordVectors> vectors = {};
  std::size_t word_field = 0;   // of a token's text
  bool splits_on_tabs = false;  // alone, since a token of the training file held a space
  bool has_marks = true;        // if not, comments and document marks are tokens like any other

  // Tables.
  std::string header = "auto";
  std::string decimal = "auto";
  std::string example = {};             // the column that joins rows
  std::string text = {};                // the column of strings for a kernel
  std::string weight = {}, group = {};  // only the training file needs these columns
  std::vector<std::string> labels =
      {};  // the columns that make a set, in place of `label`; as asked, perhaps their count
  std::vector<std::string> ignored = {}, categorical = {}, kept = {}, words = {}, letters = {};
  std::vector<std::string> optional_fields = {};  // of JSON, which some lines of training lacked
  std::vector<std::string> sparse_objects = {};
  std::vector<std::string> steady_keys = {};  // of those, which every line of training had
  std::size_t letters_length = 3;
  char separator = ',';            // of the training file
  std::string decimal_marks = {};  // those that a later file need not prove
  bool label_is_guessed = false;
  bool label_is_text = false;
  std::size_t columns_before_label = 0;   // of those below
  std::vector<TableColumn> columns = {};  // those that give features
};

}  // namespace ssvm
