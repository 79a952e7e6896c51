//! Model providers behind one trait, and the scripted model.
