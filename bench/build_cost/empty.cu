// What the headers alone cost.
#include <fancy/fancy.hpp>
