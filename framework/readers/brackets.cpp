// Trees in Penn brackets, without their function tags and traces. A word is a line: its text is the word and its tag,
// and its label the brackets around it, as in "(S(NP*" or "*))". For prediction, a file may hold only tagged words.
#include <algorithm>

#include "data/limits.hpp"
#include "readers/format.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

struct Word {
  std::size_t line;
  std::string form, tag;
  std::string opens = {}, closes = {};
};
using Sentence = std::vector<Word>;

/// NP-SBJ-1 and NP=2 are NP, but -LRB- is itself.
std::string_view category_of(std::string_view label) {
  return label.starts_with('-') ? label : label.substr(0, label.find_first_of("-=", 1));
}

/// CorpusSearch writes an empty element as a word: *pro*, *T*-1, a bare * or, unless it is a number, 0.
bool is_trace(std::string_view tag, std::string_view form) {
  return form.starts_with('*') || (form == "0" && !tag.starts_with("NUM"));
}

class TreeReader {
 public:
  TreeReader(std::string_view text, const std::string& source, std::size_t line, const Schema& schema)
      : rest_(text),
        source_(source),
        line_(line),
        is_corpussearch_(schema.rules >= 3 && text.find("(ID ") != std::string_view::npos) {}

  std::vector<Sentence> read() && {
    for (std::string_view token = next(); !token.empty(); token = next()) {
      if (token == "(") {
        open();
      } else if (token != ")") {
        refuse("{}:{}: {} stands outside a (TAG word) pair", source_, line_, cite(token));
      } else if (open_.empty()) {
        refuse("{}:{}: this bracket closes nothing", source_, line_);
      } else {
        close();
      }
    }
    if (!open_.empty()) refuse_unclosed();
    return std::move(sentences_);
  }

 private:
  struct Phrase {
    std::string_view label;
    std::size_t line, first_word;
  };

  std::string_view peek() {
    const std::size_t blanks = std::min(rest_.find_first_not_of(" \t\n"), rest_.size());
    line_ += std::ranges::count(rest_.substr(0, blanks), '\n');
    rest_.remove_prefix(blanks);
    return rest_.substr(0, std::max<std::size_t>(rest_.find_first_of("() \t\n"), 1));
  }

  std::string_view next() {
    const std::string_view token = peek();
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view next_atom() { return peek() == "(" || peek() == ")" ? std::string_view() : next(); }

  [[noreturn]] void refuse_unclosed() const {
    refuse("{}:{}: the tree that starts here is never closed", source_, open_.front().line);
  }

  void open() {
    const std::size_t line = line_;
    const std::string_view label = next_atom();
    const std::string_view form = next_atom();
    if (!form.empty()) return add_word(label, form, line);
    if (peek() == ")") {
      refuse(
          "{}:{}: the bracket holds no word. If words are wrapped in brackets of their own, as in (NN (cat)), convert "
          "the file to Penn brackets, (NN cat)",
          source_, line);
    }
    // Only a tree's outermost bracket has these labels, so the last tree has lost one.
    if (!open_.empty() && has_root_label(label) && !sentences_.back().empty()) refuse_unclosed();
    if (open_.size() == limits::bracket_depth)
      refuse("{}:{}: the brackets are nested deeper than the limit of {}", source_, line, limits::bracket_depth);
    if (open_.empty()) sentences_.emplace_back();
    open_.push_back({category_of(label), line, sentences_.back().size()});
  }

  static bool has_root_label(std::string_view label) { return label.empty() || label == "ROOT" || label == "TOP"; }

  void add_word(std::string_view tag, std::string_view form, std::size_t line) {
    if (next() != ")") refuse("{}:{}: expected ) after the word {}", source_, line_, cite(form));
    // Pairs outside any tree make a sentence with the others of their line.
    const bool continues = !sentences_.empty() && !sentences_.back().empty() && sentences_.back().back().line == line &&
                           sentences_.back().front().opens.empty();
    if (open_.empty() && !continues) sentences_.emplace_back();
    const bool is_no_word = is_corpussearch_ && (tag == "ID" || tag == "CODE" || is_trace(tag, form));
    if (tag != "-NONE-" && !is_no_word) sentences_.back().push_back({line, std::string(form), std::string(tag)});
  }

  void close() {
    const Phrase phrase = open_.back();
    open_.pop_back();
    Sentence& words = sentences_.back();
    if (open_.empty() && words.empty() && !is_corpussearch_)
      refuse("{}:{}: the tree has only traces", source_, phrase.line);
    if (phrase.first_word == words.size()) return;
    words[phrase.first_word].opens.insert(0, "(" + std::string(phrase.label));
    words.back().closes += ')';
  }

  std::string_view rest_;
  const std::string& source_;
  std::size_t line_;
  bool is_corpussearch_;  // whose trees end with their (ID ...), and may hold only a (CODE ...)
  std::vector<Phrase> open_;
  std::vector<Sentence> sentences_;
};

/// A sentence of word/TAG on each line, or a word and a tag on each line with a blank one after each sentence.
std::vector<Sentence> tagged_words(std::string_view text, const std::string& source, std::size_t number) {
  const auto has_tag = [](const std::string& word) { return word.rfind('/') > 0 && word.rfind('/') < word.size() - 1; };
  std::vector<Sentence> sentences(1);
  for (; !text.empty(); ++number) {
    const std::vector<std::string> cells = words(take_line(text));
    if (cells.size() == 2 && !has_tag(cells[1])) {
      sentences.back().push_back({number, cells[0], cells[1]});
      continue;
    }
    for (const std::string& cell : cells) {
      if (!has_tag(cell)) refuse("{}:{}: expected a tree, or word/TAG in place of {}", source, number, cite(cell));
      sentences.back().push_back({number, cell.substr(0, cell.rfind('/')), cell.substr(cell.rfind('/') + 1)});
    }
    sentences.emplace_back();
  }
  return sentences;
}

Dataset read_brackets(TextFile& file, Schema& schema, Purpose purpose) {
  Dataset data{.source = file.name(), .kind = SSVM_PARSES, .grouped = true, .fields = 2};
  const std::size_t line = file.line();
  const std::string text = file.rest();
  const std::size_t start = text.find_first_not_of(" \t\n");
  const bool has_trees =
      purpose != Purpose::predicting || (start != std::string::npos && text[start] == '(' && text[start + 1] != '/');
  for (const Sentence& sentence :
       has_trees ? TreeReader(text, data.source, line, schema).read() : tagged_words(text, data.source, line)) {
    const bool is_tree = !sentence.empty() && !sentence.front().opens.empty();
    if (!is_tree && !sentence.empty() && purpose != Purpose::predicting)
      refuse("{}:{}: the word {} stands outside any tree", data.source, sentence.front().line,
             cite(sentence.front().form));
    for (const Word& word : sentence) {
      data.add_line(is_tree ? word.opens + '*' + word.closes : "", word.line);
      data.text.push_back(data.keep(word.form, word.line));
      data.text.push_back(data.keep(word.tag, word.line));
    }
    data.end_example();
  }
  data.rows = Rows::empty(data.lines());
  return data;
}

bool is_brackets(const Sample& sample, const Schema& /*asked*/) {
  const auto is_nested = [](std::string_view line) {
    return line.starts_with('(') || line.starts_with(')') || line.ends_with(')');
  };
  return sample.lines[0].starts_with('(') &&
         2 * std::ranges::count_if(sample.lines, is_nested) > std::ssize(sample.lines);
}

/// Puts the tag and the word in the place of the label's star.
std::string in_brackets(const Dataset& data, std::size_t line, std::string_view label) {
  const auto escaped = [](std::string_view atom) {
    std::string text;
    for (const char c : atom) text += c == '(' ? "-LRB-" : c == ')' ? "-RRB-" : std::string(1, c);
    return text;
  };
  const std::size_t star = std::min(label.rfind('*'), label.size());
  std::string text;
  for (const char c : label.substr(0, star)) text += c == '(' && !text.empty() ? " (" : std::string(1, c);
  return fmt::format("{}{}({} {}){} ", text, text.empty() ? "" : " ", escaped(data.text[line * data.fields + 1]),
                     escaped(data.text[line * data.fields]), label.substr(std::min(star + 1, label.size())));
}

std::string write_brackets(const Dataset& data, const Schema& /*schema*/, Predicted predicted) {
  std::string text;
  for (std::size_t e = 0; e < data.size(); ++e) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line)
      text += in_brackets(data, line, predicted[line]);
    text.back() = '\n';
  }
  return text;
}

Cutter cut_after_sentences(const Schema& /*schema*/) {
  return [depth = std::ptrdiff_t{0}](std::string_view line) mutable {
    const bool is_tree = depth > 0 || trim(line).starts_with('(');
    if (is_tree) depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    const bool is_column = !is_tree && words(line).size() == 2 && words(line)[1].find('/') == std::string::npos;
    return depth <= 0 && !is_column ? Cut::after : Cut::none;
  };
}

}  // namespace

const Format brackets_format{.name = "brackets",
                             .recognise = is_brackets,
                             .read = read_brackets,
                             .write = write_brackets,
                             .cutter = cut_after_sentences};

}  // namespace ssvm
