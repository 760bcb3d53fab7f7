#pragma once

#include <ssvm/chunks.hpp>
#include <ssvm/plugin.hpp>

/// How a file spells its chunks.
class Scheme {
 public:
  enum class Kind : std::uint8_t {
    iob2,  // B starts every chunk
    iob1,  // B only parts two chunks of one type
    iobes  // E ends a chunk, and S is one of a single token
  };

  /// The one that most of the chunks follow.
  static Scheme of(std::span<const ssvm::Example> examples, const std::vector<std::string>& labels) {
    std::string letters = "BIES";
    bool marks_ends = false;
    for (const std::string& label : labels) {
      const Tag tag = ssvm::chunks::parse(label).value_or(Tag{});
      if (!tag.is_outside()) letters[places.find(tag.place)] = label[0];
      marks_ends = marks_ends || tag.ends();
    }
    std::ptrdiff_t lead_of_b = 0;
    for (const ssvm::Example& x : examples) {
      for (const ssvm::chunks::Chunk& chunk : ssvm::chunks::find(std::span(x.labels, x.lines))) {
        if (chunk.first == 0 || x.labels[chunk.first - 1] != ssvm::unknown_label)
          lead_of_b += x.labels[chunk.first][0] == 'B' ? 1 : -1;
      }
    }
    return {marks_ends ? Kind::iobes : lead_of_b >= 0 ? Kind::iob2 : Kind::iob1, letters};
  }

  static Scheme parse(std::string_view text) {
    return {static_cast<Kind>(text.at(0) - '0'), std::string(text.substr(1, places.size()))};
  }
  std::string text() const { return std::to_string(static_cast<int>(kind_)) + letters_; }

  /// The tag of position t of a chunk, which may come right after another of its type.
  std::string tag(const ssvm::chunks::Chunk& chunk, std::size_t t, bool follows_its_type) const {
    const bool is_first = t == chunk.first && (kind_ != Kind::iob1 || follows_its_type);
    const bool is_last = t == chunk.last && kind_ == Kind::iobes;
    const char place = is_first ? (is_last ? 'S' : 'B') : (is_last ? 'E' : 'I');
    return letters_[places.find(place)] + std::string(chunk.type.empty() ? "" : "-").append(chunk.type);
  }

  /// The tags of `length` positions. Those outside the chunks get `outside`.
  std::vector<std::string> spell(const std::vector<ssvm::chunks::Chunk>& chunks, std::size_t length,
                                 const char* outside = "O") const {
    std::vector<std::string> tags(length, outside);
    for (std::size_t c = 0; c < chunks.size(); ++c) {
      const bool follows = c > 0 && chunks[c - 1].last + 1 == chunks[c].first && chunks[c - 1].type == chunks[c].type;
      for (std::size_t t = chunks[c].first; t <= chunks[c].last; ++t) tags[t] = tag(chunks[c], t, follows);
    }
    return tags;
  }

  /// Whether `next` may come after `last`. The ends of a sentence count as outside.
  bool allows(ssvm::chunks::Tag last, ssvm::chunks::Tag next) const {
    const bool is_open = !last.is_outside() && !last.ends();
    const bool has_same_type = is_open && last.type == next.type;
    const bool continues = !next.is_outside() && !next.starts();
    if (kind_ == Kind::iob1) return !next.starts() || has_same_type;
    return continues ? has_same_type : kind_ == Kind::iob2 || !is_open;
  }

  /// An example's tags as this scheme spells the chunks that conlleval reads in them.
  std::vector<std::string> mended(const ssvm::Example& x) const {
    return spell(ssvm::chunks::find(std::span(x.labels, x.lines)), x.lines);
  }

 private:
  using Tag = ssvm::chunks::Tag;
  static constexpr std::string_view places = "BIES";

  Scheme(Kind kind, std::string letters) : kind_(kind), letters_(std::move(letters)) {}

  Kind kind_;
  std::string letters_;  // the file's for B, I, E and S
};
