"""The topic filter and subtopics: ontology relevance, k-means prototypes and nearest neighbours."""
