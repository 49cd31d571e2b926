from agrisearch.ontology.concept import NAMESPACE, Relation


def labels(ontology, name):
    return [concept.label for concept in ontology.named(name)]


def test_skos_and_skos_xl_in_three_languages(folder):
    ontology = folder.load("""
        x:c1 a skos:Concept ; skos:prefLabel "quinoa"@en, "Chenopodium quinoa"@la, "Reismelde"@de ;
          xl:prefLabel x:l1 ; xl:altLabel [ xl:literalForm "南美藜"@zh-CN ] .
        x:l1 a xl:Label ; xl:literalForm "藜麦"@zh .
        x:c2 a skos:Concept ; skos:prefLabel "cereal" ; skos:narrower x:c1 .""")
    (quinoa,) = ontology.named("南美藜")
    assert quinoa.names == ("藜麦", "quinoa", "Chenopodium quinoa", "南美藜")
    assert quinoa.broader == (ontology.named("cereals")[0].iri,)


def test_equivalence_individuals_and_defined_classes(folder):
    ontology = folder.load("""
        x:Spud a owl:Class ; owl:equivalentClass :马铃薯 .
        x:费乌瑞它 a owl:NamedIndividual, x:Spud .
        x:薯类病 owl:equivalentClass [ owl:intersectionOf ( :农业 [ owl:onProperty :affects ;
          owl:someValuesFrom [ owl:unionOf ( x:Spud :水稻 ) ] ] ) ] .""")
    assert labels(ontology, "spud") == ["马铃薯"]
    assert ontology.named("费乌瑞它")[0].broader == (NAMESPACE + "马铃薯",)
    hosts = ontology.named("薯类病")[0].targets(Relation.AFFECTS)
    assert set(hosts) == {NAMESPACE + "马铃薯", NAMESPACE + "水稻"}


def test_a_ban_passes_down_and_removes_the_control(folder):
    ontology = folder.load("""
        :唑类 a owl:Class ; :legalStatus "banned" ; :statusSource "公告" .
        :三环唑 rdfs:subClassOf :唑类 .""")
    assert ontology.named("三环唑")[0].legal.source == "公告"
    assert ontology.named("稻瘟病")[0].targets(Relation.CONTROLLED_BY) == []


def test_switches(folder):
    ontology = folder.load(':作物 :switchedOff true . :马铃薯 :switchedOffName "洋芋"@zh .')
    assert not ontology.named("作物")
    assert not ontology.named("洋芋")
    assert ontology.named("土豆")[0].broader == (NAMESPACE + "农业",)


VOCABULARY = """
    x:1 a skos:Concept ; skos:prefLabel "Solanum tuberosum"@en, "阳芋"@zh ; skos:altLabel "薯蓣"@zh .
    x:2 a skos:Concept ; skos:prefLabel "yams"@en, "薯蓣"@zh ; skos:altLabel "洋芋"@zh, "薯"@zh .
    x:3 a skos:Concept ; skos:prefLabel "paddy"@en, "水稻"@zh ; skos:broader x:2 .
    x:4 a skos:Concept ; skos:prefLabel "香稻"@zh ; skos:broader x:3 ."""


def test_an_imported_vocabulary_adds_names_and_loses_clashes(folder):
    ontology = folder.load(VOCABULARY, "imported/v.ttl")
    assert labels(ontology, "阳芋") == labels(ontology, "洋芋") == ["马铃薯"]
    (yam,) = ontology.named("薯蓣")
    assert yam.imported
    assert yam.names == ("薯蓣", "yams")
    (rice,) = ontology.named("paddy")
    assert (rice.imported, rice.broader) == (False, (NAMESPACE + "作物",))
    assert ontology.named("香稻")[0].broader == (rice.iri,)


def test_local_files_can_edit_an_imported_vocabulary(folder):
    folder.write("imported/v.ttl", VOCABULARY)
    ontology = folder.load("""
        x:4 :switchedOff true . x:2 skos:altLabel "淮山"@zh . :马铃薯 :switchedOffName "阳芋" .""")
    assert not ontology.named("香稻")
    assert not ontology.named("阳芋")
    assert labels(ontology, "淮山") == ["薯蓣"]
    assert labels(ontology, "洋芋") == ["马铃薯"]


def test_an_imported_name_hides_no_banned_substance(folder):
    folder.write("imported/v.ttl", 'x:1 a skos:Concept ; skos:prefLabel "三环唑残留"@zh .')
    assert not folder.load(':三环唑 :legalStatus "禁用" .').named("三环唑残留")
