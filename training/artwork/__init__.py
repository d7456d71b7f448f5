"""Generated pictures that only training needs: seals, colour logos, figures and layouts."""
