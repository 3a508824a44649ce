"""Classifiers that people can read: C4.5 trees and association rules."""
