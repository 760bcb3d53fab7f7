#pragma once

#include "data/dataset.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

class WordVectors {
 public:
  /// `values` has a row for each word. Of a word that is given twice, the first counts.
  WordVectors(std::vector<std::string> words, std::vector<float> values);
  WordVectors(const WordVectors&) = delete;
  WordVectors& operator=(const WordVectors&) = delete;

  /// word2vec's or GloVe's text.
  static std::shared_ptr<const WordVectors> read(TextFile& file);

  const std::vector<std::string>& words() const { return words_; }
  const std::vector<float>& values() const { return values_; }
  std::size_t width() const { return values_.size() / words_.size(); }

  /// Puts the vector of each token's word before its row, with ids from 1. Returns how many tokens have none.
  std::size_t add_to(Dataset& data, std::size_t field) const;

  /// On the file that they were read from.
  const Notes& notes() const { return notes_; }

 private:
  Notes notes_;
  /// Of the word, or else of its lower case. Empty if there is none.
  std::span<const float> find(std::string_view word) const;

  std::vector<std::string> words_;
  std::vector<float> values_;
  std::unordered_map<std::string_view, std::size_t> rows_;
};

}  // namespace ssvm
