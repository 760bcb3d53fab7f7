// What a second-order chain and its oracle share. The constant block has a row for each label, with the weights of the
// label after it, and then such a row for each pair of labels.
#pragma once

#include <cstddef>

namespace second_order {

constexpr std::size_t rows(std::size_t states) { return states + states * states; }

constexpr std::size_t row_of(std::size_t first, std::size_t second, std::size_t states) {
  return states + second * states + first;
}

}  // namespace second_order
