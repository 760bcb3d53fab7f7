#pragma once

#include "data/dataset.hpp"

namespace ssvm {

/// A CRF++ template. Each `U` line, with every %x[offset,column] replaced by that cell of a neighbouring
/// token, names one feature of a token; the feature's id is the hash of that name.
class FeatureTemplate {
 public:
  /// `fields` is the number of columns beside the label's, which is column `label`, from 0.
  FeatureTemplate(std::string_view text, const std::string& source, std::size_t fields, std::size_t label);

  /// Each of these columns over a window of five tokens, and the pairs beside the token.
  static std::string usual(std::size_t first, std::size_t end);

  /// Whether a B line asks for weights of adjacent labels.
  bool has_transitions() const { return has_transitions_; }
  Rows rows_of(const Dataset& data) const;

 private:
  struct Piece {
    std::string text;
    bool has_cell = false;  // after the text
    std::ptrdiff_t offset = 0;
    std::size_t field = 0;
  };
  using Rule = std::vector<Piece>;

  Rule parse_rule(std::string_view line) const;
  void expand(const Dataset& data, std::size_t example, Feature* features) const;

  std::size_t fields_, label_;
  std::vector<Rule> rules_;
  bool has_transitions_ = false;
};

}  // namespace ssvm
