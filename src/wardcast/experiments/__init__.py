"""Design analyses: model performance by window, sample size, class ratio and scaling."""
