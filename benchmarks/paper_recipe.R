# Speed baseline: the paper's numerical Hellinger permutation test, written from its description in base R.
# Usage: Rscript report_recipe.R N RESAMPLES    Prints the elapsed seconds.
numerical_hellinger <- function(x, y) {
  hx <- bw.SJ(x)
  hy <- bw.SJ(y)
  ends <- range(x, y) + c(-3, 3) * max(hx, hy)
  p <- density(x, bw = hx, from = ends[1], to = ends[2])
  q <- density(y, bw = hy, from = ends[1], to = ends[2])
  spline <- smooth.spline(p$x, (sqrt(p$y) - sqrt(q$y))^2 / 2)
  integrate(function(t) predict(spline, t)$y, ends[1], ends[2], subdivisions = 500, stop.on.error = FALSE)$value
}

arguments <- as.integer(commandArgs(trailingOnly = TRUE))
n <- arguments[1]
set.seed(1)
pooled <- rnorm(2 * n)
elapsed <- system.time(for (b in seq_len(arguments[2])) {
  first <- sample(2 * n, n)
  numerical_hellinger(pooled[first], pooled[-first])
})
cat(elapsed[["elapsed"]], "\n")
