<?xml version="1.0" encoding="utf-8"?>
<set unique="False" xmlns:art="art">
  <!-- One tile of each symmetry. -->
  <tiles>
    <tile name="lawn" weight="4" art:file="l&amp;w&#110;.png"/>
    <tile name="path" symmetry="I" weight="0.5"/>
    <tile name="bend" symmetry="L"/>
    <tile name="fork" symmetry="T" weight="1e-3"/>
    <tile name="twin" symmetry="\" weight="0"/>
    <tile name='gate' symmetry="F"/>
  </tiles>
  <neighbors>
    <neighbor left="lawn" right="lawn"/>
    <neighbor left="path" right="path"/>
    <neighbor left="path 1" right="lawn"/>
    <neighbor left="bend 1" right="lawn"/>
    <neighbor left="bend" right="path"/>
    <neighbor left="fork" right="bend 2"/>
    <neighbor left="twin 1" right="gate 5"/>
  </neighbors>
  <subsets> <subset name="few"> <tile name="lawn"/> <tile name="path"/> </subset> </subsets>
</set>
