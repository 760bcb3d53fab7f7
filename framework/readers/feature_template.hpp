#pragma once

#include "data/dataset.hpp"
#include "readers/macro.hpp"

namespace ssvm {

/// A template of CRF++ or Wapiti. Each `U` line, with its macros filled in, names one feature of a token, and each `B`
/// line one of the transition into it. A feature's id is the hash of its name.
class FeatureTemplate {
 public:
  /// `fields` is the number of columns beside the label's, which is column `label`, from 0.
  FeatureTemplate(std::string_view text, const std::string& source, std::size_t fields, std::size_t label);

  /// A user's template, as a schema keeps it. A # after a space starts a comment, unless it is inside a macro.
  static std::string without_comments(std::string_view text);

  /// Each column of text over a window of five tokens, with the pairs beside the token. The first holds the words, and
  /// gives their spelling too. Each column of numbers gives the token's own.
  static std::string usual(const Subset& of_text, const Subset& of_numbers);

  /// Gives the data its rows, its edges if transitions depend on the input, and the option that says which.
  void apply_to(Dataset& data) const;
  /// Of the features of these lines.
  FeatureNames names_at(const Dataset& data, const Subset& lines) const;

 private:
  struct Piece {
    std::string text;
    std::optional<Macro> macro = {};  // after the text
    std::size_t view = 0;
  };
  using Rule = std::vector<Piece>;
  /// What one recipe makes of one field.
  struct View {
    std::size_t field;
    Macro macro;
  };
  class Cells;

  Rule parse_rule(std::string_view line, const std::string& origin);
  static Rows rows_of(const Dataset& data, const Cells& cells, const std::vector<Rule>& rules, std::size_t skipped);

  std::size_t fields_, label_;
  std::vector<Rule> token_rules_, transition_rules_;
  std::vector<View> views_;
};

}  // namespace ssvm
