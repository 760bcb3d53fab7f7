// The gap-weighted subsequence kernel (Lodhi, Saunders, Shawe-Taylor, Cristianini and Watkins, 2002). Each way to pick
// n letters of a string, in their order, weighs λ to the power of the letters that it skips. The kernel sums the
// products of those weights over the picks of two strings that spell the same, and is normalised to 1 on equal strings.
#include <cmath>
#include <numeric>
#include <ssvm/plugin.hpp>

namespace {

constexpr std::array options{ssvm::Option{"length", SSVM_INTEGER, "3", "of the subsequences"},
                             ssvm::Option{"decay", SSVM_NUMBER, "0.5", "the factor for each letter that is skipped"}};

/// A number for each character. They are doubles so that comparing them is vector code beside the sums.
using Letters = std::vector<double>;

Letters letters_of(std::string_view utf8) {
  Letters letters;
  for (const unsigned char byte : utf8) {
    const bool continues = (byte & 0xC0U) == 0x80 && !letters.empty();
    if (!continues) letters.push_back(0);
    letters.back() = 256 * letters.back() + byte;
  }
  return letters;
}

class Subsequence {
 public:
  static constexpr ssvm::About about{.name = "subsequence",
                                     .help = "of strings: their common subsequences, weighted by their gaps",
                                     .options = options,
                                     .is_proven = true};

  struct Example {
    Letters letters, reversed;
    double norm = 0;
  };

  explicit Subsequence(const ssvm::Setup& setup) : decay_(setup.options.number("decay")) {
    const double length = setup.options.number("length");
    if (length < 1 || length > 100) throw std::runtime_error("kernel.length must be from 1 to 100");
    if (decay_ <= 0 || decay_ > 1) throw std::runtime_error("kernel.decay must be above 0 and at most 1");
    length_ = static_cast<std::size_t>(length);
  }

  Example prepare(std::string_view text) const {
    Example example{.letters = letters_of(text)};
    example.reversed.assign(example.letters.rbegin(), example.letters.rend());
    example.norm = std::sqrt(common_weight(example, example));
    if (std::isinf(example.norm)) throw std::runtime_error("its sums overflow; lower kernel.length or kernel.decay");
    return example;
  }

  /// The arguments are put in order, so that the value is symmetric to the bit.
  double value(const Example& a, const Example& b) const {
    if (a.norm == 0 || b.norm == 0) return 0;
    return (a.letters < b.letters ? common_weight(a, b) : common_weight(b, a)) / (a.norm * b.norm);
  }

  /// Each level sums along both strings.
  ssvm::Conditioning conditioning() const { return {.sensitivity = 2 * static_cast<double>(length_), .resolution = 0}; }

 private:
  /// With p a place in s and q one in t, let Aᵢ(p, q) weigh the common picks of i letters that end at both. It is
  /// Bᵢ₋₁(p − 1, q − 1) where the two letters are equal, and B₀ = 1. Bᵢ sums Aᵢ with decay, first along t and then
  /// along s. The cells with one p + q do not depend on each other, so each level keeps three such diagonals of B, by p
  /// + 1.
  double common_weight(const Example& s, const Example& t) const {
    const std::size_t rows = s.letters.size();
    const std::size_t columns = t.letters.size();
    if (std::min(rows, columns) < length_) return 0;
    const std::size_t stride = rows + 1;
    thread_local std::vector<double> buffer;
    buffer.assign((4 * length_ + 1) * stride, 0);
    double* const cells = buffer.data();
    const auto diagonal = [&](std::size_t level, std::size_t d) { return cells + (4 * level + d % 3) * stride; };
    const auto along_t = [&](std::size_t level) { return cells + (4 * level + 3) * stride; };
    double* const totals = along_t(0);
    double* const matches = cells + 4 * length_ * stride;
    std::fill_n(cells, 3 * stride, 1);
    const double decay = decay_;
    for (std::size_t d = 0; d + 1 < rows + columns; ++d) {
      const std::size_t first = d < columns ? 0 : d + 1 - columns;
      const std::size_t count = std::min(d + 1, rows) - first;
      const double* const of_s = &s.letters[first];
      const double* const of_t = &t.reversed[columns - 1 + first - d];
      for (std::size_t k = 0; k < count; ++k) matches[k] = of_s[k] == of_t[k] ? 1 : 0;
      for (std::size_t level = 1; level < length_; ++level) {
        add_level(count, decay, matches, diagonal(level - 1, d + 1) + first, diagonal(level, d + 2) + first,
                  along_t(level) + first, diagonal(level, d) + first + 1);
      }
      const double* const shorter = diagonal(length_ - 1, d + 1) + first;
      for (std::size_t k = 0; k < count; ++k) totals[first + k] += matches[k] * shorter[k];
    }
    return std::reduce(totals, totals + rows);
  }

  static void add_level(std::size_t count, double decay, const double* matches, const double* shorter,
                        const double* above, double* __restrict along_t, double* __restrict sums) {
    for (std::size_t k = 0; k < count; ++k) {
      along_t[k] = matches[k] * shorter[k] + decay * along_t[k];
      sums[k] = along_t[k] + decay * above[k];
    }
  }

  std::size_t length_ = 0;
  double decay_;
};

}  // namespace

SSVM_EXPORT(ssvm::kernel<Subsequence>())
